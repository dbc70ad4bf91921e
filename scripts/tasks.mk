# gclab finds its Python package and the HotSpot twin through this link.
$(BUILD)/gclab: | $(BUILD)/scripts
$(BUILD)/scripts:
	@mkdir -p $(@D)
	ln -sfnr scripts $@
