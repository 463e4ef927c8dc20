"""The scikit-learn estimators: one base class, and one file a method."""
