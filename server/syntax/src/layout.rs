//! Laying statements out with Ruff's formatter.
