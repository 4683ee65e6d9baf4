package main

import (
	"fmt"
	"time"
)

// A target judges one row of timings. A side that failed has no time, so a
// target that needs it is missed.
type target func(timings) verdict

const noFigure = "no figure"

// timesAsFast compares stdio with the faster peer.
func timesAsFast(factor float64) target {
	return func(t timings) verdict {
		v := verdict{target: fmt.Sprintf("%g× as fast as the better peer", factor), measured: noFigure}
		if ours, peer := t.fastest(roleStdio), t.fastest(rolePeer); ours != nil && peer != nil {
			ratio := float64(peer.median()) / float64(ours.median())
			v.measured, v.met = fmt.Sprintf("%.2f× %s", ratio, peer.label), ratio >= factor
		}
		return v
	}
}

// notSlower compares stdio with the faster peer, and allows a millisecond.
func notSlower(t timings) verdict {
	v := verdict{target: "not slower than the better peer", measured: noFigure}
	if ours, peer := t.fastest(roleStdio), t.fastest(rolePeer); ours != nil && peer != nil {
		gap := ours.median() - peer.median()
		v.measured, v.met = fmt.Sprintf("%+.2f ms to %s", millis(gap), peer.label), gap <= time.Millisecond
	}
	return v
}

// closeToDirect compares stdio with the row's direct requests.
func closeToDirect(t timings) verdict {
	v := verdict{target: "within 1 ms of direct", measured: noFigure}
	if ours, direct := t.fastest(roleStdio), t.fastest(roleDirect); ours != nil && direct != nil {
		gap := ours.median() - direct.median()
		v.measured, v.met = fmt.Sprintf("%+.2f ms", millis(gap)), gap <= time.Millisecond
	}
	return v
}

// under sets a limit on the median of the side in that role.
func under(limit time.Duration, r role) target {
	return func(t timings) verdict {
		v := verdict{target: fmt.Sprintf("under %g ms", millis(limit)), measured: noFigure}
		if side := t.fastest(r); side != nil {
			v.measured, v.met = fmt.Sprintf("%.1f ms", millis(side.median())), side.median() < limit
		}
		return v
	}
}

// addsUnder sets a limit on what one side takes beyond another.
func addsUnder(limit time.Duration, side, floor *timing) target {
	return func(timings) verdict {
		v := verdict{target: fmt.Sprintf("adds under %g ms to %s", millis(limit), floor.label), measured: noFigure}
		if side.err == nil && floor.err == nil {
			gap := side.median() - floor.median()
			v.measured, v.met = fmt.Sprintf("%+.3f ms", millis(gap)), gap < limit
		}
		return v
	}
}
