# make npm-packages  in $(DIST)/npm, the main package and one for each of DIST_PLATFORMS

.PHONY: npm-packages

dist: npm-packages

npm-packages: $(DIST_PLATFORMS:%=dist-%)
	node ext/node/pack.js $(DIST) $(DIST_PLATFORMS)
