"""Gene sets, outcomes, preprocessing and the signature: names, no fitting."""
