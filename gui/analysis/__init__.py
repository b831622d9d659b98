"""What pages, reports and the command line share: a study in, an answer out. No Qt."""
