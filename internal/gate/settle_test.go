package gate

import (
	"testing"
	"testing/synctest"
	"time"

	gitea "gitea.dev/sdk"
)

// readingNow is of a pull request and a first status of these ages, at a forge whose clock is years from ours.
func readingNow(prAge, statusAge time.Duration) reading {
	atForge := time.Date(2020, time.March, 1, 12, 0, 0, 0, time.UTC)
	r := reading{Facts: faultless(), pr: &gitea.PullRequest{Created: new(atForge.Add(-prAge))}, began: time.Now(), atForge: atForge}
	r.CI.Since = atForge.Add(-statusAge)
	return r
}

func TestAFirstReadingSettlesByTheForgesClock(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name             string
		pr, status, want time.Duration
	}{
		{"both old", time.Hour, time.Hour, 0},
		{"both just old enough", 3 * time.Second, 3 * time.Second, 0},
		{"two seconds on the clock may be little more than one", 2 * time.Second, 2 * time.Second, time.Second},
		{"a new pull request of an old commit", 0, time.Hour, lateness},
		{"a new status in an old pull request", time.Hour, 0, lateness},
		{"a status from the future costs no more", time.Hour, -time.Hour, lateness},
	} {
		synctest.Test(t, func(t *testing.T) {
			if left := new(watch).left(readingNow(c.pr, c.status)); max(left, 0) != c.want {
				t.Errorf("%s: %s left, want %s", c.name, left, c.want)
			}
		})
	}
}

func TestWithoutTheForgesTimesAReadingSettlesByOurClock(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*reading){
		"no Date header":   func(r *reading) { r.atForge = time.Time{} },
		"no creation time": func(r *reading) { r.pr.Created = nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			var w watch
			for _, want := range []time.Duration{2 * time.Second, time.Second, 0} {
				r := readingNow(time.Hour, time.Hour)
				lose(&r)
				if left := w.left(r); left != want {
					t.Errorf("%s: %s left, want %s", name, left, want)
				}
				time.Sleep(time.Second)
			}
		})
	}
}

func TestTheFirstStatusStartsTheWaitAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var w watch
		silent := readingNow(0, 0)
		silent.CI = checks()
		w.left(silent)
		time.Sleep(time.Minute)
		if left := w.left(readingNow(time.Minute, 0)); left != lateness {
			t.Errorf("%s left, want %s", left, lateness)
		}
	})
}

func TestASlowReadingDoesNotSettleItself(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var w watch
		w.left(readingNow(0, 0))
		time.Sleep(time.Second)
		slow := readingNow(time.Second, time.Second)
		time.Sleep(time.Minute)
		if left := w.left(slow); left != time.Second {
			t.Errorf("%s left, want 1s", left)
		}
	})
}
