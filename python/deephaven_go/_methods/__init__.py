"""The methods of Table, one mixin for each family of operations."""
