package report

// page is what the HTML report's script draws; web/dom.js has the same types. Every string in it
// has been made visible. Places and steps repeat across instances, so they are listed once and
// referred to by index, with 0 for none.
type page struct {
	Causes []pageCause `json:"causes"`
	// Alerts are the hazards, the risks and the findings.
	Alerts []pageEntry `json:"alerts"`
	Nodes  []*pageNode `json:"nodes"`
	Asides []pageAside `json:"asides"`
	Places []pagePlace `json:"places"`
	Steps  []pageNote  `json:"steps"`
}

type pagePlace struct {
	Name   string `json:"name"`
	Source string `json:"source,omitempty"`
	Link   string `json:"link,omitempty"`
}

type pageNote struct {
	Label string `json:"label,omitempty"`
	Text  string `json:"text,omitempty"`
	Place int    `json:"place,omitempty"`
}

type pageEntry struct {
	// Key names the entry in a link.
	Key     string     `json:"key"`
	Label   string     `json:"label"`
	Summary string     `json:"summary"`
	Tags    string     `json:"tags"`
	Place   int        `json:"place"`
	Notes   []pageNote `json:"notes,omitempty"`
	// Next holds the advice, then the fix and its cost.
	Next  []pageNote `json:"next,omitempty"`
	Edits []pageEdit `json:"edits,omitempty"`
	// Subject and Nodes say what a hazard or a risk is about, where its summary does not.
	Subject string `json:"subject,omitempty"`
	Nodes   []int  `json:"nodes,omitempty"`
}

type pageEdit struct {
	Place int      `json:"place"`
	Lines []string `json:"lines"`
}

type pageCause struct {
	pageEntry
	Node   int    `json:"node"`
	Author string `json:"author,omitempty"`
	// Words are further ones by which a search finds the cause.
	Words string `json:"words"`
	// Glimpse is the first of the Values on one line.
	Glimpse string      `json:"glimpse,omitempty"`
	Values  []pageValue `json:"values,omitempty"`
	Tally   string      `json:"tally"`
	// Destroys names what the cause deletes or replaces.
	Destroys string `json:"destroys,omitempty"`
	Risky    bool   `json:"risky,omitempty"`
	// Edges lead from Node, a parent's before its children's.
	Edges [][2]int `json:"edges"`
}

type pageNode struct {
	// Kind is "cause", "fact" or "change".
	Kind   string `json:"kind"`
	Key    string `json:"key"`
	Title  string `json:"title"`
	Text   string `json:"text,omitempty"`
	Place  int    `json:"place,omitempty"`
	Action string `json:"action,omitempty"`
	Symbol string `json:"symbol,omitempty"`
	Note   string `json:"note,omitempty"`
	// Objects names the objects that come or go.
	Objects   string         `json:"objects,omitempty"`
	Destroys  bool           `json:"destroys,omitempty"`
	Instances []pageInstance `json:"instances,omitempty"`
}

type pageInstance struct {
	Address string      `json:"address"`
	Object  string      `json:"object,omitempty"`
	Values  []pageValue `json:"values,omitempty"`
	// Chains are lists of steps, each beginning with its cause.
	Chains [][]int `json:"chains,omitempty"`
}

// pageValue is a part of a difference, as the lines of a diff.
type pageValue struct {
	Path   string   `json:"path"`
	Lines  []string `json:"lines"`
	Forces bool     `json:"forces,omitempty"`
}

type pageAside struct {
	Title string     `json:"title"`
	Leads bool       `json:"leads"`
	Items []pageNote `json:"items"`
}
