def problems(parcel)
  found = []
  found << 'width must be positive' unless parcel[:width].positive?
  found << 'height must be positive' unless parcel[:height].positive?
  found
end
