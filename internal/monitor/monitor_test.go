package monitor

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stepsOf reads one letter a step: x and y are two errors, w writes, p passes, c checks, ! claims, u is answered by the user.
func stepsOf(letters string) []Step {
	var steps []Step
	for _, letter := range letters {
		step := Step{Changes: letter == 'w', Passed: letter == 'p', Checks: letter == 'c' || letter == 'p', ClaimsCompletion: letter == '!', Prompted: letter == 'u'}
		if letter == 'x' || letter == 'y' {
			step.Failed, step.Error = true, string(letter)
		}
		steps = append(steps, step)
	}
	return steps
}

// drawn shows F where the trigger fires, and a where only the level alarm is on.
func drawn(t *testing.T, m Monitor, steps []Step) string {
	t.Helper()
	readings, err := m.Read(steps)
	require.NoError(t, err)
	var picture strings.Builder
	for _, reading := range readings {
		switch {
		case reading.Fired:
			picture.WriteByte('F')
		case reading.Alarm:
			picture.WriteByte('a')
		default:
			picture.WriteByte('.')
		}
	}
	return picture.String()
}

func TestRepeatedErrors(t *testing.T) {
	// The run of y follows that of x with no success between, so the trigger has not re-armed.
	assert.Equal(t, "...Fa.a....F", drawn(t, RepeatedErrors, stepsOf("xyxxxyy.x.xx")))
}

func TestRepeatedChecks(t *testing.T) {
	for letters, want := range map[string]string{
		"wpcccc": "....Fa", "pcccc": ".....", "wpccwccc": "........", "!!ccc": "....F", "wpccxcc": ".......", "!cucc": ".....", "!cccw!ccc": "...F....F",
	} {
		assert.Equal(t, want, drawn(t, RepeatedChecks, stepsOf(letters)), letters)
	}
}

func TestCUSUM(t *testing.T) {
	// 0.9, 1.8, down by 0.1 to exactly 1.0 and on to 0.8; 1.7 is an alarm but no firing, as it never fell below 0.5.
	assert.Equal(t, ".Faaaaaaaa..a", drawn(t, CUSUM, stepsOf("xx..........x")))
	// From 1.8, fourteen good steps give 0.4, which re-arms.
	assert.Equal(t, ".Faaaaaaaa......F", drawn(t, CUSUM, stepsOf("xx..............x")))
}

func TestLeaky(t *testing.T) {
	failures := stepsOf("xxxxxx")
	// With d = 2^(-gap/150), n failures give 0.15 (1 - d^n) / (1 - d).
	readings, err := Leaky.Read(AtCadence(failures, 150*time.Second))
	require.NoError(t, err)
	assert.InDelta(t, 0.2625, readings[2].Value, 1e-12)
	assert.Equal(t, "....Fa", drawn(t, Leaky, AtCadence(failures, time.Second)))    // 0.596, 0.743
	assert.Equal(t, ".....F", drawn(t, Leaky, AtCadence(failures, 15*time.Second))) // 0.656, 0.762
	assert.Equal(t, "......", drawn(t, Leaky, AtCadence(failures, time.Minute)))    // never above 0.620

	uneven := AtCadence(stepsOf("xxxxx.xx.xxxx"), 0)
	for i, seconds := range []int{0, 0, 0, 0, 0, 75, 75, 75, 225, 225, 225, 225, 100} {
		uneven[i].Time = uneven[i].Time.Add(time.Duration(seconds) * time.Second)
	}
	// 0.75, then 0.53 (not re-armed), 0.68, 0.83, then 0.415 (re-armed), 0.565, 0.715. A clock that runs back decays nothing.
	assert.Equal(t, "....F..a..Faa", drawn(t, Leaky, uneven))
}

func TestOnlyTheLeakyIntegratorNeedsTimes(t *testing.T) {
	steps := AtCadence(stepsOf("xxx"), time.Second)
	steps[2].Time = time.Time{}
	for _, m := range All() {
		readings, err := m.Read(steps)
		if m == Leaky {
			assert.ErrorIs(t, err, ErrNoTimes)
			assert.Len(t, readings, 2)
		} else {
			assert.NoError(t, err)
		}
	}
}
