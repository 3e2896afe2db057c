"""What runs behind a `Simulation`: its clock, its tables of groups, and the order of a tick."""
