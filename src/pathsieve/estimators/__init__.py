"""One scikit-learn estimator for each method."""
