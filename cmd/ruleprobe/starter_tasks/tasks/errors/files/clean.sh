#!/bin/sh
rm -rf work out
