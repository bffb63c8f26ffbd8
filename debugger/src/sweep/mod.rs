//! Running a program once for each input, and comparing the runs.
