#!/bin/sh
mkdir -p work out
tr '[:lower:]' '[:upper:]' < title.txt > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
