#!/bin/sh
mkdir -p work out
wc -l < items.txt > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
