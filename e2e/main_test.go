// Package e2e holds scenarios that drive the real binary, as a user would.
package e2e

import (
	"testing"

	"cmux/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
