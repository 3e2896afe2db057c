"""From the pedals to the wheels: engine, clutch, gearbox, differentials and tracks."""
