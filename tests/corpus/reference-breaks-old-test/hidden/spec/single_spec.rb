require 'names'

RSpec.describe 'initials of one name' do
  it('takes the one') { expect(initials('Ada')).to eq('A') }
end
