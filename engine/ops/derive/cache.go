package derive

var cache = view
