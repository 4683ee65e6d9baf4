package toolkit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
)

// A rule is an argument type that checks or completes itself before the tool sees it.
type rule interface{ admit(Env) error }

// A Checker is a struct of arguments that have to fit together. Check runs before the tool does.
type Checker interface{ Check() error }

// An Owner is a user or organisation that the allowlist lets through.
type Owner string

func (o *Owner) admit(env Env) error {
	if *o = Owner(strings.TrimSpace(string(*o))); *o == "" {
		return nil
	}
	return env.Owners.Check(string(*o))
}

// A Title is one line of text that closes no issue out of reach.
type Title string

func (t *Title) admit(env Env) error {
	*t = Title(strings.TrimSpace(string(*t)))
	if n := len([]rune(*t)); n > 255 { // the forge would cut it, and say nothing
		return fmt.Errorf("%d characters are over the limit of 255", n)
	}
	return env.Owners.CheckReferences(string(*t))
}

// A Body is Markdown that carries the attribution footer, even where it is otherwise empty.
type Body string

func (b *Body) admit(env Env) error {
	signed, err := env.Author.SignBody(string(*b))
	*b = Body(signed)
	return cmp.Or(err, env.Owners.CheckReferences(signed))
}

// A Remark is a [Body] that is not worth posting when it is blank, and so stays empty.
type Remark string

func (r *Remark) admit(env Env) error {
	if strings.TrimSpace(string(*r)) == "" {
		*r = ""
		return nil
	}
	return (*Body)(r).admit(env)
}

// A Message is a commit message that carries the attribution trailer. It stays empty when it is blank.
type Message string

func (m *Message) admit(env Env) error {
	text := strings.TrimSpace(string(*m))
	if *m = ""; text != "" {
		*m = Message(env.Author.SignCommit(text))
	}
	return env.Owners.CheckReferences(text)
}

// A Ref is a name that git allows for a branch, a tag or a commit.
type Ref string

func (r *Ref) admit(Env) error {
	if *r = Ref(strings.TrimSpace(string(*r))); *r == "" {
		return nil
	}
	return forge.CheckRef(string(*r))
}

// A NewRef is a name that a branch or tag may be given.
type NewRef string

func (r *NewRef) admit(env Env) error {
	if err := (*Ref)(r).admit(env); err != nil {
		return err
	}
	*r = NewRef(strings.TrimPrefix(strings.TrimPrefix(string(*r), "refs/heads/"), "refs/tags/"))
	if *r == "HEAD" || forge.IsObjectID(string(*r)) {
		return errors.New("a branch or tag may not be named HEAD or like a commit's id, which it would shadow")
	}
	return nil
}

// A Path is that of a file or folder to read; the empty one is the root.
type Path string

func (p *Path) admit(Env) error {
	path := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(string(*p), "./"), "/"), "/")
	if *p = ""; path == "" || path == "." {
		return nil
	}
	*p = Path(path)
	return snapshot.CheckPath(path)
}

// A Name is that of a label, a milestone or a person, without the spaces around it.
type Name string

func (n *Name) admit(Env) error { //nolint:unparam // the signature is that of a rule
	*n = Name(strings.TrimSpace(string(*n)))
	return nil
}

// A Login is the name of a user, with or without "@".
type Login string

func (l *Login) admit(Env) error {
	if *l = Login(strings.TrimPrefix(strings.TrimSpace(string(*l)), "@")); *l != "" && !policy.ValidName(string(*l)) {
		return fmt.Errorf("%.100q is not a login", *l)
	}
	return nil
}

// A Key is the name of an Actions secret or variable.
type Key string

var keyPattern = regexp.MustCompile(`^\w*$`)

func (k *Key) admit(Env) error {
	if *k = Key(strings.TrimSpace(string(*k))); !keyPattern.MatchString(string(*k)) {
		return fmt.Errorf(`%.100q may hold only letters, digits and "_"`, *k)
	}
	return nil
}

// Strings converts a list of arguments, and keeps an absent one nil.
func Strings[S ~string](list []S) []string {
	if list == nil {
		return nil
	}
	return forge.Map(list, func(s S) string { return string(s) })
}
