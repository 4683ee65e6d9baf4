package main

// A read is one question, each side's best way to ask it, and what the answer
// must hold.
type read struct {
	name  string // selects it in -only
	title string

	ours           call
	gitea, forgejo route
	// direct is the least that the forge must be asked, sent together. Without
	// it, that is the request that resolves the ref.
	direct []string

	holds func(*fixture) []string
	// onPage is how many of those facts are enough, where each side fills its first page in its own order.
	onPage  int
	targets []target
}

func (p place) reads() []read {
	return []read{
		p.fileSmall(), p.fileLarge(), p.fileLines(), p.repoTree(), p.dirList(), p.commitList(), p.branchList(),
		p.repoGet(), p.issueGet(), p.issueList(), p.prGet(), p.prList(), p.prDiff(), p.releaseList(),
	}
}

// args are a tool's arguments. The side that sends them adds the repository.
type args map[string]any

// A call is one MCP request: a tool and its arguments, or a resource to read.
type call struct {
	tool      string
	args      args
	resource  string
	ownerWide bool // so no repository is added
}

// A route is a peer's calls, one after another, and the REST requests that
// they cause, which stand in for a peer whose binary is not given.
type route struct {
	calls    []call
	requests []string
}

// oneCall is the route of a peer that needs one call and one request.
func oneCall(tool string, a args, request string) route {
	return route{[]call{{tool: tool, args: a}}, []string{request}}
}

// fromMemory are the targets of a read whose content cannot change once its ref is resolved.
func fromMemory() []target { return []target{timesAsFast(3), closeToDirect} }

// check judges the answer of a side in that role.
func (q read) check(got answer, f *fixture, r role) error {
	switch {
	case r == roleDirect && q.direct == nil:
		return got.holds([]string{f.head})
	case q.onPage > 0:
		return got.holdsSome(q.onPage, q.holds(f))
	}
	return got.holds(q.holds(f))
}

func (q read) directRequests(p place) []string {
	if q.direct == nil {
		return []string{p.api() + "/git/refs/heads/" + mainBranch}
	}
	return q.direct
}
