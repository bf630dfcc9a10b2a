package agent

// confined cannot tell on macOS, where no public call reveals a sandbox profile.
func confined(_, _ int) bool { return false }
