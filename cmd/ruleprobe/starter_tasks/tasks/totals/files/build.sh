#!/bin/sh
mkdir -p work out
awk -F, '{sum += $2} END {print sum}' sales.csv > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
