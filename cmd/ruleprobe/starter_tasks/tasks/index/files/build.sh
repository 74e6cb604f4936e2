#!/bin/sh
mkdir -p work out
sort words.txt > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
