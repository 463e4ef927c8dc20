"""The experiments of Tao and others (2014), on SANFSP."""
