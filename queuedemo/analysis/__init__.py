"""Who moves next, and what follows from it: runs, proofs, searches and measurements."""
