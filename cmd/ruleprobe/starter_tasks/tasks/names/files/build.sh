#!/bin/sh
mkdir -p work out
cut -d, -f1 services.csv > work/draft.txt
cp work/draft.txt out/result.txt && echo PASS
