"""Reads MLIR in steps: `comments` and `parser` find the ops, `executions` counts their runs, `costing` sizes them."""
