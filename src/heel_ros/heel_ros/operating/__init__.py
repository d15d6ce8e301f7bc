"""How people and programs operate a running graph. Every way calls its services."""
