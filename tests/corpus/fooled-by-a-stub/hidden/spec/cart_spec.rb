require 'cart'

RSpec.describe Cart do
  it('can be emptied') { expect(Cart.new).to respond_to(:discard_all) }
end
