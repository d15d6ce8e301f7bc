"""Score runs against labels, and judge runs that have none."""
