"""The tire, as pure functions on small records.

| Step | Module | From | To |
| --- | --- | --- | --- |
| Slip | `slip` | The patch's motion | `Slip` |
| Tread | `tread`, which picks a model | `Slip` and load | `Tread`, the force as a line |
| Carcass | `friction` | `Tread` | The force, relaxed, and the aligning torque |

A model is a module with two kernels. `summarize` fills a `Grip` whenever the surface changes, and
`read` fills the `Tread` in each substep. `simple`, `measured` and `soil` are the models.
Other code reads those two, and never coefficients.
"""
