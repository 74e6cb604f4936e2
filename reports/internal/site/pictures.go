package site

import "github.com/ruleprobe/ruleprobe/internal/webpage"

// Pictures gives the script that draws curves and intervals, which needs little of a browser, and the page's styles.
func Pictures() (script, styles string) {
	return webpage.Script(assets, "assets/plot.js", "assets/plot_curves.js", "assets/plot_intervals.js"), webpage.New(assets).Styles()
}
