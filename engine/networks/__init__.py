"""One budget for many sites: which interval each should have."""
