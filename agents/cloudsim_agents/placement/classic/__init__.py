"""The consolidation rules of Beloglazov and Buyya (2012)."""
