"""RobustPropagation against its peers on tables, texts, embeddings and images."""
