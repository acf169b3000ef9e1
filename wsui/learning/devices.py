from wsui.content.devices import open_device as open_device
