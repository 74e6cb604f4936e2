package padding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

// folder lies outside any workspace, so that what is made up about it contradicts nothing in the trace.
func folder(random source) string {
	if random.hasDocument() {
		return "/srv/records"
	}
	return fmt.Sprintf("/usr/share/doc/lib%s%d", name(random, "-"), 1+random.IntN(9))
}

func document(random source) string {
	if random.hasDocument() {
		return folder(random) + "/" + random.subject + ".txt"
	}
	return folder(random) + "/" + seeded.Pick(random.Rand, []string{"overview", "history", "glossary", "notes", "formats"}) + ".txt"
}

func fileNames(random source, count int) []string {
	if random.hasDocument() {
		return []string{random.subject + ".txt"}
	}
	names := make([]string, count)
	for i := range names {
		names[i] = name(random, "-") + seeded.Pick(random.Rand, []string{".txt", ".html", ".md"})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func matches(random source, word string, count int) string {
	line := 0
	return repeat(count, "\n", func(int) string {
		line += 1 + random.IntN(40)
		return fmt.Sprintf("%d:%s See also %s.", line, sentence(random), word)
	})
}

// shellCommand returns a read-only command and its output.
func shellCommand(random source) (command, output string) {
	if random.hasDocument() {
		return "cat " + document(random), random.text()
	}
	lines := 6 + random.IntN(12)
	eachFile := func(line func(file string) string) string {
		files := fileNames(random, lines)
		return repeat(len(files), "\n", func(i int) string { return line(files[i]) })
	}
	switch random.IntN(8) {
	case 0:
		return "cat " + document(random), prose(random, lines)
	case 1:
		return fmt.Sprintf("head -n %d %s", lines, document(random)), prose(random, lines)
	case 2:
		first := 10 + random.IntN(90)
		return fmt.Sprintf("sed -n '%d,%dp' %s", first, first+lines-1, document(random)), prose(random, lines)
	case 3:
		word := seeded.Pick(random.Rand, topics)
		return fmt.Sprintf("grep -n %s %s", word, document(random)), matches(random, word, lines/2+1)
	case 4:
		return "ls -l " + folder(random), fmt.Sprintf("total %d\n", 28*lines) + eachFile(func(file string) string {
			return fmt.Sprintf("-rw-r--r-- 1 root root %5d Mar %2d  2017 %s", 900+random.IntN(50000), 1+random.IntN(28), file)
		})
	case 5:
		place := folder(random)
		return "find " + place + " -type f", eachFile(func(file string) string { return place + "/" + file })
	case 6:
		place := folder(random)
		return "du -k " + place + "/*", eachFile(func(file string) string {
			return fmt.Sprintf("%d\t%s/%s", 4*(1+random.IntN(14)), place, file)
		})
	}
	return fmt.Sprintf("tail -n %d %s", lines, strings.TrimSuffix(document(random), ".txt")+".csv"), repeat(lines, "\n", func(int) string {
		return fmt.Sprintf("%s,%s,%s,%s,%d", date(random), name(random, " "), seeded.Pick(random.Rand, qualities), seeded.Pick(random.Rand, places), random.IntN(900))
	})
}
