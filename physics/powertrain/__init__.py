"""Engine, clutch, gearbox and differentials, and the solve that joins them to the wheels."""
