#!/bin/sh
mkdir -p work out
grep error app.txt > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
