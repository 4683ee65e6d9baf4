package toolkit

import "context"

// A Caller is who a call is made by.
type Caller struct {
	Name        string // empty where the credential names nobody
	Fingerprint string // of the credential, for the log
	Service     bool   // the forge sees the service token
}

type (
	callerKey   struct{}
	progressKey struct{}
	readingKey  struct{}
)

// WithCaller returns a context whose calls are made by c.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

func callerIn(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// WithOnlyReading returns a context whose calls may not write.
func WithOnlyReading(ctx context.Context) context.Context {
	return context.WithValue(ctx, readingKey{}, true)
}

// OnlyReads reports whether the context's calls may not write.
func OnlyReads(ctx context.Context) bool { return ctx.Value(readingKey{}) != nil }

// WithProgress returns a context whose calls report what they are doing, from any goroutine.
func WithProgress(ctx context.Context, report func(message string)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func progressIn(ctx context.Context) func(string) {
	if report, ok := ctx.Value(progressKey{}).(func(string)); ok {
		return report
	}
	return func(string) {}
}
