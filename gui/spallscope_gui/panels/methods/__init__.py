"""The Decomposition, Optimization, Clustering and Classifier tabs: the two papers' methods, laid open."""
