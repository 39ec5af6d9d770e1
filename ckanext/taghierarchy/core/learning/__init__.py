"""The methods that learn relations between tags."""
