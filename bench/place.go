package main

// A place is a repository that the reads ask about, and its size.
type place struct {
	name   string
	folder string // that holds Go's net package, with a final slash

	branches, filesInPull int
	backlog               int // issues that are older than those of the fixture, whose numbers follow theirs
}

func smallPlace() place { return place{name: repoName, branches: 12, filesInPull: filesInPull} }

// largePlace holds Go's whole source tree. With main, it has 500 branches, and it has 5,000 issues.
func largePlace() place {
	return place{name: "go", folder: "net/", branches: 499, filesInPull: 1000, backlog: 5000 - issueCount}
}

func (p place) fullName() string { return owner + "/" + p.name }

func (p place) api() string { return "/repos/" + p.fullName() }
