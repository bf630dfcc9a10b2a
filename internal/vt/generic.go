package vt

// pick is a conditional expression. Both values are evaluated.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func fill[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}
