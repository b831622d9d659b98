"""What a sampling plan gives: its error for each goal, and its power to find a trend."""
