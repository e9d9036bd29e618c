package fault

// Failures of explaining.
var (
	GraphNodeNotFound = define("graph.node.not_found", 404,
		"The graph has no node of that name, or several with that short name.", "Nothing of that name was found.")
	GraphColumnNotFound = define("graph.column.not_found", 404,
		"The node is not known to have that column.", "That column was not found.")
	GraphTooLarge = define("graph.view.too_large", 400,
		"The graph, or the part that was asked for, has more than 100,000 nodes.", "The graph is too large to show.")
)
