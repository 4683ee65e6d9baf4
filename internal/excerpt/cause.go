package excerpt

import "io"

// Cause returns, in log order, the few lines that say why the job failed, at most budget bytes of text in all.
func Cause(r io.Reader, budget int) ([]Line, error) {
	var last []Line
	for line, err := range Lines(r) {
		if err != nil {
			return nil, err
		}
		line.Text = shorten(line.Text, 200)
		last = append(last, line)
		for budget -= len(line.Text) + 8; budget < 0 && len(last) > 0; last = last[1:] {
			budget += len(last[0].Text) + 8
		}
	}
	return last, nil
}
