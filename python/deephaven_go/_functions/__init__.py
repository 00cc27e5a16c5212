"""Python values and functions inside the engine. The extension imports these modules when it first needs them."""
