"""From commands to actuator demands: the driver's controls, and the aids that work on them."""
