"""The built-in environments. Nothing outside this package names one: they come by entry point."""
