#!/bin/sh
mkdir -p work out
tr a-z A-Z < title.txt > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
