package plan

// Record is what an enablement remembers of a resource.
type Record struct {
	Key       Key
	Purpose   string
	Ownership Ownership
	Sharing   Sharing
	Needs     []Key
	Lock      string
	Written   []string
}

// Inventory is what is on record when a graph is made.
type Inventory struct {
	Owner   Owner
	Records []Record
	// UsedByOthers are the resources that other enablements have on record.
	UsedByOthers []Key
	// HeldByOthers names the enablement that owns a resource by the records, which count even where its tags are gone.
	HeldByOthers map[Key]string
	// Adopt takes over the exclusive resources that are there and are nobody's.
	Adopt bool
	// Guest says that the team has only a grant on the cluster. It takes nothing over, and is not told whose something is.
	Guest bool
	// Release takes the ownership tags off all that is on record, and deletes nothing.
	Release bool
	// WentWithCluster, if set, tells which resources cannot be read, since their cluster is gone.
	WentWithCluster func(Key) bool
	// Locate finds a resource that is no longer wanted.
	Locate func(Key) (Removable, error)
	// LocateTagged finds a resource that is to be released. It gives nil for a type that carries no ownership tags.
	LocateTagged func(Key) Tagged
}

func (i *Inventory) record(key Key) (Record, bool) {
	for _, record := range i.Records {
		if record.Key == key {
			return record, true
		}
	}
	return Record{}, false
}
