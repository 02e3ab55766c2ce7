require 'plural'

RSpec.describe 'plural' do
  it('adds an s') { expect(plural('order')).to eq('orders') }
  it('keeps a y after a vowel') { expect(plural('day')).to eq('days') }
end
